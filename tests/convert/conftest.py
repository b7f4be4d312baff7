import pytest

from tests.convert.test_job import Converter


@pytest.fixture
def convert(tmp_path, monkeypatch):
    """Return a `Converter` whose mock server is running, with the conversion's working directory as the current one."""
    converter = Converter(tmp_path)
    (working_directory := converter.output_directory / ".parseproof").mkdir(parents=True)
    monkeypatch.chdir(working_directory)
    with converter.server:
        yield converter
