"""What is installed, and the guide's examples."""

import ast
import importlib.metadata
import inspect
import re
from pathlib import Path

import pytest
from support import run_script

import clgemm

ROOT = Path(__file__).parents[2]


def test_the_version_is_the_librarys():
    header = (ROOT / "include/clgemm/version.hpp").read_text()
    version = ".".join(re.findall(r"#define CLGEMM_VERSION_[A-Z]+ (\d+)", header))
    assert clgemm.__version__ == importlib.metadata.version("clgemm") == version


def test_only_the_package_is_installed():
    assert not Path(clgemm.__file__).is_relative_to(ROOT / "python")
    files = [x for x in importlib.metadata.files("clgemm") if ".dist-info" not in x.parts[0]]
    assert {x.parts[0] for x in files} == {"clgemm"}
    others = sorted(x.name for x in files if x.suffix not in (".py", ".pyc"))
    assert [name.partition(".")[0] for name in others] == ["_native", "_native", "py"]
    assert {"_native.pyi", "py.typed"} < set(others)


def test_numpy_alone_is_enough():
    assert [re.match(r"\w+", x)[0] for x in importlib.metadata.requires("clgemm")] == ["numpy"]
    printed = run_script("""
        import sys
        a = np.eye(32, dtype="float32")
        clgemm.solve(a, a), a @ clgemm.Quantized(np.zeros((32, 34), "uint8"), "Q8_0").to_device().T
        print({"pyopencl", "gguf", "ml_dtypes"} & set(sys.modules))
        """)
    assert printed == "set()\n"


@pytest.mark.parametrize("name", sorted(set(clgemm.__all__) - {"LinAlgError"}))
def test_docstrings_name_every_argument(name):
    public = getattr(clgemm, name)
    assert public.__doc__
    if inspect.isfunction(public):
        arguments = public.__doc__.partition("Args:")[2]
        assert all(
            re.search(rf"\b{x}[:,]", arguments) for x in inspect.signature(public).parameters
        )


def test_the_stub_has_the_modules_functions_and_arguments():
    stub = ast.parse(Path(clgemm.__file__).with_name("_native.pyi").read_text())
    classes = [(getattr(clgemm._native, x.name), x) for x in stub.body if type(x) is ast.ClassDef]
    assert len(classes) == 4
    for owner, scope in [(clgemm._native, stub), *classes]:
        for function in (x for x in scope.body if type(x) is ast.FunctionDef):
            signature = getattr(owner, function.name).__doc__
            names = [x.arg for x in function.args.args if x.arg != "self"]
            assert re.findall(r"(\w+): ", re.sub(r"\[.*?\]", "", signature)) == names


@pytest.mark.parametrize("index", range(4))
def test_the_guides_examples(index):
    page = (ROOT / "docs/guide/python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) == 4
    for module in re.findall(r"^import (\w+)", examples[index], re.MULTILINE):
        pytest.importorskip(module)
    exec(examples[0] + examples[index], {})
