"""Turns USPS_vs_MNIST.mat, the 16 by 16 digits of Long et al. (ICCV 2013), into two NPZ files.

    python scripts/prepare_digits.py USPS_vs_MNIST.mat $ASKBENCH_DATA/usps_mnist

The file comes with those authors' code for Joint Distribution Adaptation. USPS is Hull's, and MNIST
is LeCun, Cortes and Burges's. It needs h5py and SciPy.
"""

import sys
from pathlib import Path

import h5py
import numpy as np
import scipy.io


def prepare(original: Path, output: Path) -> None:
    if h5py.is_hdf5(original):  # MATLAB 7.3, which HDF5 shows transposed.
        with h5py.File(original) as file:
            arrays = {name: file[name][()].T for name in ("X_src", "Y_src", "X_tar", "Y_tar")}
    else:
        arrays = scipy.io.loadmat(original)
    output.mkdir(parents=True, exist_ok=True)
    for name, part in (("usps", "src"), ("mnist", "tar")):
        images = np.ascontiguousarray(arrays[f"X_{part}"].T, np.float32)
        digits = arrays[f"Y_{part}"].ravel().astype(np.int32) - 1
        np.savez_compressed(output / f"{name}.npz", X=images, y=digits)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    prepare(Path(sys.argv[1]), Path(sys.argv[2]))
