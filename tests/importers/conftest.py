import pytest
from importers.files import encoded, messages_in

from demur import Memory, ScriptedExtractor


@pytest.fixture
def save(tmp_path):
    def write(content):
        (path := tmp_path / "export").write_bytes(encoded(content))
        return path

    return write


@pytest.fixture
def read(save):
    return lambda content, **options: messages_in(save(content), **options)


@pytest.fixture(scope="session")
def plain_store():
    with Memory(user="root", extractor=ScriptedExtractor({}), linker=False) as memory:
        yield memory


@pytest.fixture
def plain_memory(plain_store, tmp_path):
    """A view on a scope of its own, which extracts nothing."""
    return plain_store.view(user="ada", session=tmp_path.name, scope="session")
