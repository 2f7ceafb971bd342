"""You are the oracle: say which words you like, and OFUL looks for more with the same letters."""

import string

import numpy as np

import askbench

WORDS = ["banana", "bandana", "cabana", "fizz", "buzz", "jazz", "moon", "spoon", "noon", "lagoon"]


class Person(askbench.SearchOracle):
    """Nobody knows the truth beforehand, so the score is a series of its own."""

    repeats = False
    series = ("liked",)

    def draw(self) -> None:
        counts = np.array(
            [[word.count(letter) for letter in string.ascii_lowercase] for word in WORDS]
        )
        self.features = counts / np.linalg.norm(counts, axis=1, keepdims=True)
        self.means = np.zeros(len(WORDS))
        self.liked = 0

    def answer(self, item: int) -> float:
        yes = input(f"Do you like '{WORDS[item]}'? [y/N] ").lower().startswith("y")
        self.liked += yes
        return 1 if yes else -1


if __name__ == "__main__":
    print(
        askbench.run(
            {
                "horizon": 6,
                "metrics": ["liked"],
                "oracle": Person,
                "learner": [askbench.learners.oful(radius=0.1)],
            }
        )
    )
