def is_tree(heads):
    """One root, which every word reaches. Heads count from 1."""

    def reaches_root(word):
        for _ in heads:
            word = heads[word - 1]
            if word == 0:
                return True
        return False

    return list(heads).count(0) == 1 and all(reaches_root(n + 1) for n in range(len(heads)))
