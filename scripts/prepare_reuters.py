"""Turns the Reuters-21578 newswires that Weka ships into tf-idf rows for the search suite.

    python scripts/prepare_reuters.py /usr/share/doc/weka/examples $ASKBENCH_DATA/reuters

The folder is that of Debian's weka. The stories are Reuters', as David Lewis distributed them. It
needs scikit-learn, and writes grain.libsvm and corn.libsvm, in which class 1 is the topic.
"""

import re
import sys
from pathlib import Path

from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer


def prepare(examples: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for topic in ("Grain", "Corn"):
        text = "".join(
            (examples / f"Reuters{topic}-{part}.arff").read_text("latin-1")
            for part in ("train", "test")
        )
        stories = re.findall(r"(?m)^'(.*)',([01])$", text)
        vectorizer = TfidfVectorizer(token_pattern=r"\b[a-z]{3,}\b", stop_words="english", min_df=2)
        features = vectorizer.fit_transform(story.replace("\\n", " ") for story, _ in stories)
        features.sort_indices()
        labels = [int(label) for _, label in stories]
        path = output / f"{topic.lower()}.libsvm"
        dump_svmlight_file(features, labels, str(path), zero_based=False)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    prepare(Path(sys.argv[1]), Path(sys.argv[2]))
