def random_files(rng):
    """So few names and texts that two such trees share some, and have a file where the other has a folder."""
    paths = {"/".join(rng.choices("abc", k=rng.randint(1, 3))) for _ in range(12)}
    files = sorted(path for path in paths if not any(other.startswith(f"{path}/") for other in paths))
    return {path: rng.choice(["one\n", "two\n", "#!/bin/sh\n"]) for path in files}
