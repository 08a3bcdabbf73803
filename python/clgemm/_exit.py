"""Keeps daemon threads out of the driver while the process exits, which would crash it."""

import atexit
import os
import threading
import time

_calling: list[int] = []  # a thread's id for each call in progress
_exiting: list[int] = []  # the id of the thread that runs the exit handlers


def leave_if_exiting() -> None:
    """Ends any other thread quietly."""
    if _exiting and threading.get_ident() not in _exiting:
        raise SystemExit


def begin_call() -> None:
    _calling.append(threading.get_ident())
    try:
        leave_if_exiting()
    except SystemExit:
        end_call()
        raise


def end_call() -> None:
    _calling.remove(threading.get_ident())


@atexit.register
def _wait_for_calls() -> None:
    _exiting.append(threading.get_ident())
    while set(_calling) - set(_exiting):
        time.sleep(0.001)


def _forget_other_threads() -> None:
    _calling[:] = [thread for thread in _calling if thread == threading.get_ident()]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)
