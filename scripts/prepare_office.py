"""Turns the Office-Caltech SURF files, such as amazon_SURF_L10.mat, into amazon_surf.npz and so on.

Usage: prepare_office.py FOLDER_OF_MAT_FILES OUTPUT_FOLDER. It needs NumPy and SciPy.
"""

import sys
from pathlib import Path

import numpy as np
import scipy.io


def main(source: Path, destination: Path) -> None:
    paths = sorted(source.glob("*_SURF_L10.mat"))
    if not paths:
        sys.exit(f"{source} has no *_SURF_L10.mat")
    destination.mkdir(parents=True, exist_ok=True)
    for path in paths:
        content = scipy.io.loadmat(path)
        domain = path.name.split("_")[0].lower().removesuffix("10")
        labels = content["labels"].ravel().astype(np.int32) - 1
        np.savez_compressed(destination / f"{domain}_surf.npz", X=content["fts"], y=labels)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
