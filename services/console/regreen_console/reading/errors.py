"""Why a question has no answer. Each message is for the person who asked."""


class Missing(LookupError):
    pass


class BadQuestion(ValueError):
    pass
