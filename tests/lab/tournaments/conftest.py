from tests.lab.matches.conftest import lab, path  # noqa: F401
