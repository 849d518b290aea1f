from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def one_blas_thread() -> AbstractContextManager[object]:
    """For SciPy's optimisers. It and NumPy each bring a BLAS, whose idle threads spin, and in a
    loop of small calls each keeps the other from the cores."""
    limit: AbstractContextManager[object] = _controller().limit(limits=1, user_api="blas")
    return limit


@cache
def _controller() -> ThreadpoolController:
    """Finding the loaded libraries takes milliseconds."""
    return ThreadpoolController()
