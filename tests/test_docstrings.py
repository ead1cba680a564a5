"""help() is enough: every public call has a docstring, and its `Args:` section explains each parameter."""

import inspect
import pickle
import re

import pytest
from pydantic import BaseModel

import demur
from demur.core.results import Result
from demur.interfaces.langgraph import memory_node
from demur.views.explorer import Explorer

EXPORTS = {name: value for name in demur.__all__ if callable(value := getattr(demur, name))}
METHODS = {
    f"{owner.__name__}.{name}": getattr(owner, name)
    for owner in (demur.Memory, demur.AsyncMemory, demur.Recall, Explorer)
    for name, value in vars(owner).items()
    if not name.startswith(("_", "model_")) and inspect.isroutine(value)
}
PUBLIC = EXPORTS | METHODS | {"memory_node": memory_node}


def is_called_by_users(value):
    """demur makes the results and the errors, and Extractor and Linker are protocols."""
    is_made = inspect.isclass(value) and issubclass(value, Result | Exception)
    return value not in (demur.Extractor, demur.Linker) and not is_made


def parameters(value):
    if inspect.isclass(value) and issubclass(value, BaseModel):
        return list(value.model_fields)
    return [name for name in inspect.signature(value).parameters if name != "self"]


def explained(value):
    section = inspect.cleandoc(value.__doc__ or "").partition("\nArgs:\n")[2].partition("\n\n")[0]
    return re.findall(r"^ {4}\*{0,2}(\w+): \S", section, re.MULTILINE)


@pytest.mark.parametrize("name", PUBLIC)
def test_everything_public_has_a_docstring_of_its_own(name):
    assert (PUBLIC[name].__doc__ or "").strip()


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if is_called_by_users(value)])
def test_each_parameter_is_explained_in_order_and_no_other(name):
    assert explained(PUBLIC[name]) == parameters(PUBLIC[name])


def test_calls_go_by_the_name_of_memory(memory):
    assert "Memory.add" in PUBLIC
    assert pickle.loads(pickle.dumps(demur.Memory.add)) is demur.Memory.add
    with pytest.raises(TypeError, match=r"^Memory\.add\(\) got an unexpected keyword"):
        memory.add("Hello", user_id="ada")
