"""What a crawl would cost on AWS. Modelled, at us-east-1 list prices."""

_PER_PAGE = 3.4e-6  # writes, reads and parsing
_PER_FETCH_SECOND = 0.25 * 0.0000133334  # at 256 MB
_HOSTS_PER_FUNCTION = 10


def estimate(pages: int, delay: float, hosts: int = 1) -> float:
    """Dollars for one run, storage apart."""
    return pages * (_PER_PAGE + min(delay, 10) * _PER_FETCH_SECOND / min(hosts, _HOSTS_PER_FUNCTION))
