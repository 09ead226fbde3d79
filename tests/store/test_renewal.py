from threading import Event, Semaphore

from regreen_store.renewal import Renewals


def test_a_renewal_that_waits_or_fails_holds_up_no_other_and_is_not_piled_up():
    renewals, waiting, freed, renewed = Renewals(0.03), [], Event(), Semaphore(0)

    def wait():
        waiting.append(1)
        freed.wait()

    with (
        renewals.keeping("one that waits", wait),
        renewals.keeping("one that fails", lambda: 1 / 0),
        renewals.keeping("another", renewed.release),
    ):
        rounds = [renewed.acquire(timeout=5) for _ in range(3)]
        waits = len(waiting)
        freed.set()

    assert (rounds, waits) == ([True] * 3, 1)
