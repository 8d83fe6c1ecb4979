"""The tree of a linkage: building it, cutting it, and writing it as Newick."""

import re
from collections.abc import Sequence

import numpy as np

from dissim_cli.analysis.distances import FiniteDistances
from dissim_cli.arrays import Floats, Ints
from dissim_cli.frozen import frozen
from dissim_cli.search.request import Found, inclusive
from dissim_cli.text import number
from dissim_cli.wording import argument

_PLAIN_NAME = re.compile(r"[A-Za-z0-9.\-]+")  # unquoted, an underscore is read as a space


@frozen(eq=False)
class Tree:
    merges: Floats
    """SciPy's linkage matrix: two nodes, a height and a size for each merge, from the lowest."""

    @classmethod
    def of(cls, distances: FiniteDistances, linkage: str) -> "Tree":
        from scipy.cluster import hierarchy

        values = distances.matrix(True, 2, f"{argument('method', 'pam')}, which samples")
        return cls(hierarchy.linkage(values, linkage))

    @property
    def leaves(self) -> int:
        return len(self.merges) + 1

    @property
    def heights(self) -> Floats:
        return self.merges[:, 2]

    @property
    def children(self) -> list[list[int]]:
        """Of each merge. Leaves are the first nodes, and each merge makes the next."""
        return list(self.merges[:, :2].astype(np.int64).tolist())

    def cut_into(self, k: int) -> Ints:
        """Labels from 0. There are fewer than k where more would part rows that are at 0."""
        from scipy.cluster import hierarchy

        k = min(k, int((self.heights > 0).sum()) + 1)
        # Cut by the order of merging, since tied heights would not give exactly k clusters.
        order = np.arange(len(self.merges), dtype=np.float64)
        labels = hierarchy.fcluster(self.merges, len(order) - k, "monocrit", monocrit=order)
        return np.asarray(labels, np.int64) - 1

    def cut_at(self, height: float) -> Ints:
        return self.cut_into(int((self.heights > inclusive(height)).sum()) + 1)

    def grafted(self, rows: Ints, others: Found) -> "Tree":
        """With its leaves numbered as `rows`, and each other row hung from its neighbour's branch
        at the height of their dissimilarity, where it joins no two branches."""
        from scipy.cluster.hierarchy import DisjointSet

        leaf_under, links = rows.tolist(), []
        for (left, right), height in zip(self.children, self.heights.tolist(), strict=True):
            leaf_under.append(leaf_under[left])
            links.append((leaf_under[left], leaf_under[right], height))
        links += zip(*(part.tolist() for part in others), strict=True)
        count, merges = len(links) + 1, list[tuple[int, int, float, int]]()
        branches, node_of = DisjointSet(range(count)), list(range(count))
        for first, second, height in sorted(links, key=lambda link: link[2]):
            left, right = sorted(node_of[branches[leaf]] for leaf in (first, second))
            branches.merge(first, second)
            node_of[branches[first]] = count + len(merges)
            merges.append((left, right, height, branches.subset_size(first)))
        return Tree(np.array(merges, np.float64))

    def newick(self, names: Sequence[str]) -> str:
        """The path between two leaves is as long as the height at which they merge."""
        children, depths = self.children, [0.0] * self.leaves + (self.heights / 2).tolist()
        parts: list[str] = []
        waiting: list[int | str] = [";\n", len(depths) - 1]  # a tree may be too deep for recursion
        while waiting:
            if isinstance(node := waiting.pop(), str):
                parts.append(node)
            elif node < self.leaves:
                parts.append(_quoted(names[node]))
            else:
                left, right = children[node - self.leaves]
                to_left, to_right = (number(depths[node] - depths[at]) for at in (left, right))
                waiting += [f":{to_right})", right, f":{to_left},", left, "("]
        return "".join(parts)


def _quoted(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"
