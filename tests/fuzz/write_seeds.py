"""Writes a small valid file of each format, for the fuzzers to start from."""

import gzip
import io
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse


def saved(save: Callable[..., None], *arrays: object, **named: object) -> bytes:
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def seeds(reader: str) -> list[bytes]:
    if reader == "csv":
        return [
            b"x,z,y\n1,2.5,a\n3,4,b\n",
            b'Title;;\r\n\r\n"";"x";"y"\r\n"1";1,5;"a ""b"""\r\n"2";2,25;\xc3\xa9\r\n',
            b"# x y\n1 2\n3\t4e1\n",
            b'"x" "y"\n"1" 1 TRUE\n"2" 2 NA\n',
            b",0,1,2\n0,0.5,1.5,2.5\n",
            b'id\tx\ty\n"a\t?\tp\n#b\t2\tn"\nTotal\t2\t\n',
        ]
    if reader == "libsvm":
        return [b"# c\n+1 qid:3 1:0.5 7:2 # d\n-1\nword 0:1e3\r\n"]
    x = np.arange(6.0).reshape(3, 2)
    idx = b"\0\0\x08\x02\0\0\0\x03\0\0\0\x01abc"
    arrays = [x, x.astype(">f2"), np.asfortranarray(x.reshape(3, 1, 2)), np.array(["a", "é", "c"])]
    sparse = [scipy.sparse.csc_matrix(x), scipy.sparse.coo_matrix(x)]
    return [
        idx,
        gzip.compress(idx),
        b"@relation r\n@attribute a real\n@attribute y {p,'n m'}\n@attribute s string\n"
        b"@data\n1,p,x\n{0 ?, 1 'n m'}\n",
        saved(np.savez, X=x, y=np.arange(3)),
        *(saved(np.save, array) for array in arrays),
        *(saved(scipy.sparse.save_npz, matrix, compressed=False) for matrix in sparse),
    ]


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(sys.argv[1])):
        (folder / f"seed-{number}").write_bytes(seed + b"\0")  # The last byte chooses options.
