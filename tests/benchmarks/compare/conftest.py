import pytest

from support.programs import requireProgram


@pytest.fixture(scope="session")
def buildFolder(tmp_path_factory):
    requireProgram("gcc")
    return tmp_path_factory.mktemp("programs")
