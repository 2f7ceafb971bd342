"""Prepares the newsgroup study's data from Ken Lang's 20 Newsgroups, in its "bydate" version.

    python scripts/prepare_newsgroups.py FOLDER $ASKBENCH_DATA/newsgroups

FOLDER holds 20news-bydate-train and 20news-bydate-test, as 20news-bydate.tar.gz unpacks. It needs
scikit-learn, and writes news5.libsvm and news20.libsvm.gz, each with its vocabulary.
"""

import gzip
import re
import sys
from pathlib import Path

from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

GROUPS = ["comp.graphics", "misc.forsale", "rec.autos", "sci.med", "talk.politics.mideast"]


def body(post: Path) -> str:
    """A post without the parts that give its group away: header, signature, quotes, addresses."""
    text = post.read_text(encoding="latin-1").partition("\n\n")[2]
    text = re.split(r"(?m)^--+ *$", text)[0]
    return re.sub(r"(?m)^[>|].*|^.*(writes|wrote):.*|\S*(@|://)\S*", " ", text)


def write(original: Path, groups: list[str], words: int, path: Path) -> None:
    posts = [
        (label, body(post))
        for part in ("train", "test")
        for label, group in enumerate(groups)
        for post in sorted((original / f"20news-bydate-{part}" / group).iterdir())
    ]
    counter = CountVectorizer(token_pattern=r"\b[a-z]{3,}\b", stop_words="english")
    counts = counter.fit_transform(text for _, text in posts)
    commonest = sorted((-counts.getnnz(axis=0)).argsort(kind="stable")[:words])
    kept = counts[:, commonest].getnnz(axis=1).nonzero()[0]
    features = TfidfTransformer().fit_transform(counts[kept][:, commonest])
    with gzip.open(path, "wb") if path.suffix == ".gz" else path.open("wb") as file:
        dump_svmlight_file(features, [posts[row][0] for row in kept], file, zero_based=False)
    vocabulary = path.with_name(path.name.split(".")[0] + ".vocab.txt")
    vocabulary.write_text("\n".join(counter.get_feature_names_out()[commonest]))


def prepare(original: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    write(original, GROUPS, 1000, output / "news5.libsvm")
    every = sorted(group.name for group in (original / "20news-bydate-train").iterdir())
    write(original, every, 10_000, output / "news20.libsvm.gz")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    prepare(Path(sys.argv[1]), Path(sys.argv[2]))
