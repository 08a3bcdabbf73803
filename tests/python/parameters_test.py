"""Parameters as keywords."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import assert_equal, run_script, whole_numbers

import clgemm

A, B = whole_numbers((65, 33)), whole_numbers((33, 129), seed=1)
SQUARE = np.eye(4, dtype="float32")


@pytest.mark.parametrize(
    ("call", "logged"),
    [
        ("matmul(a, a, tile_n=128, tile_m=32)", r"TILE_M=32 TILE_N=128 TILE_K=8 "),
        ("matmul(a, a, block_m=3, reshape_b=False)", r"BLOCK_M=3 BLOCK_N=4 .*RESHAPE_B=0"),
        ("cholesky(a, panel=4, group_size=8)", r"potrf.*GROUP_SIZE=8\b"),
        ("solve(a, a, group_size=16)", r"getrf.*GROUP_SIZE=16\b"),
        ("qr(a, group_size=16)", r"GROUP_SIZE=16\b"),
        ("lstsq(a, a, group_size=16)", r"GROUP_SIZE=16\b"),
    ],
)
def test_the_kernel_is_built_with_them(call, logged):
    log = run_script(
        f"""
        import os
        os.dup2(1, 2)
        a = np.eye(40, dtype="float32")
        clgemm.{call}
        """,
        CLGEMM_LOG="1",
    )
    assert re.search(logged, log), log


@pytest.mark.parametrize(
    "keywords", [{"tile_n": np.int64(128), "tile_m": 32}, {"block_m": 3, "reshape_b": np.False_}]
)
def test_the_product_is_right(keywords):
    assert_equal(clgemm.matmul(A, B, **keywords), A @ B)


@pytest.mark.parametrize(
    ("name", "keywords", "rule"),
    [
        ("matmul", {"tile_n": 100}, "tile_n must be a multiple of group_n"),
        ("matmul", {"tile_n": 2**70}, "tile_m, tile_n and tile_k must be 1 to 1024"),
        ("matmul", {"group_m": 0}, "tile_m must be a multiple of group_m"),
        ("matmul", {"block_k": 17}, "block_k must be 1 to 16"),
        (
            "matmul",
            {"stages": 3},
            "matrix units have no plain float arithmetic: use Tf32, SplitFloat or GemmDirect",
        ),
        ("matmul", {"sub_groups_m": 2}, "GemmCooperativeMatrix takes only half, bfloat16 and int8"),
        ("cholesky", {"panel": 3}, "panel must be a power of two, 2 to 128"),
        ("solve", {"strip": 33}, "strip must be 1 to 32"),
        ("qr", {"block": 0}, "block and panel must be 1 to 4096"),
        ("lstsq", {"rows_per_item": -1}, "rows_per_item must be 0 to 64"),
    ],
)
def test_a_broken_rule_has_the_words_of_the_static_assert(name, keywords, rule):
    headers = Path(__file__).parents[2].glob("include/clgemm/params/*.hpp")
    assert any(f'"{rule}"' in header.read_text() for header in headers)
    for x in SQUARE, SQUARE[:0, :0]:
        operands = [x] if name in ("cholesky", "qr") else [x, x]
        with pytest.raises(ValueError, match=f"^{name}: {re.escape(rule)}$"):
            getattr(clgemm, name)(*operands, **keywords)


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"tile": 64}, TypeError, "unexpected keyword argument 'tile'"),
        ({"slices": 2}, TypeError, "unexpected keyword argument 'slices'"),
        ({"panel": 16}, TypeError, "unexpected keyword argument 'panel'"),
        ({"tile_n": 64, "block_m": 4}, TypeError, "no one parameter struct has all of tile_n, bl"),
        ({"tile_n": 64.0}, TypeError, "tile_n must be an integer"),
        ({"fused": 2}, ValueError, "fused must be True or False"),
    ],
)
def test_bad_keywords(keywords, error, words):
    with pytest.raises(error, match=words):
        clgemm.matmul(A, B, **keywords)


def test_what_the_device_cannot_run_has_no_fallback():
    with pytest.raises(clgemm.DeviceError, match="^matmul: .*work-"):
        clgemm.matmul(A, B, tile_m=512, tile_n=512, group_m=512, group_n=512)
