"""The projection behind gists and the network of matches, which must be fitted together.

The labels say only which reviews make a claim, so the network finds for itself which clause does.
"""

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from yingping.topics.vectors import known_words, vectors_at

GIST_WIDTH, HIDDEN_WIDTH, EPOCHS = 48, 64, 6
# These inputs are small, and would be learned too slowly as they are.
VECTOR_SCALE, COSINE_SCALE = 6, 4


class Matcher(torch.nn.Module):
    def __init__(self, features, profile):
        """The arguments are the widths of a pair's features, and of a clause's profile."""
        super().__init__()
        self.vectors = torch.as_tensor(vectors_at(range(known_words())))
        self.gist = torch.nn.Linear(self.vectors.shape[1], 1 + GIST_WIDTH)
        self.widths = features + 2, GIST_WIDTH, profile + GIST_WIDTH
        self.hidden = torch.nn.Linear(sum(self.widths), HIDDEN_WIDTH)
        self.output = torch.nn.Linear(HIDDEN_WIDTH, 1)
        # Few clauses make any one claim.
        self.output.bias.data -= 3

    def forward(self, features, profiles, claim, row, wider, pair, words, bags, sizes, makes):
        """Give log odds for each pair of a claim and a review: those of its likeliest clause.

        Texts are numbered in one run: the claims, the clauses, then the reviews. `sizes` counts
        each kind, and `bags` has a text and a place in `words` for each use of a word.

        A candidate is a claim with a clause that may make it. For each, there are its `features`,
        its `claim`, its clause's `row` in `profiles`, its review's place after the claims
        (`wider`), and the `pair` that it belongs to. `makes` has each pair's label.
        """
        outputs = self.gist(VECTOR_SCALE * dropout(self.vectors[words], 0.1, self.training))
        of_words = outputs[:, :1].sigmoid() * outputs[:, 1:]
        sums = torch.zeros(sizes.sum(), GIST_WIDTH).index_add(0, bags[0], of_words[bags[1]])
        gists = sums / (sums.square().sum(1, keepdim=True) + 1).sqrt()
        claims, texts = gists[: sizes[0]], gists[sizes[0] :]
        cosines = (claims @ texts.T)[claim[:, None], torch.column_stack([row, wider])]
        of_pairs, of_claims, of_clauses = self.hidden.weight.T.split(self.widths)
        hidden = torch.hstack([features.float(), COSINE_SCALE * cosines]) @ of_pairs
        hidden += (claims @ of_claims + self.hidden.bias).index_select(0, claim)
        hidden += (torch.hstack([profiles, texts[: sizes[1]]]) @ of_clauses).index_select(0, row)
        odds = self.output(hidden.relu())[:, 0]
        return torch.zeros_like(makes).scatter_reduce(0, pair, odds, "amax", include_self=False)

    def layers(self):
        """The weights as `yingping.topics.networks` holds them, for inputs that are not scaled."""
        gist, hidden, output = (
            [each.weight.detach().numpy().T.copy(), each.bias.detach().numpy()]
            for each in (self.gist, self.hidden, self.output)
        )
        gist[0] *= VECTOR_SCALE
        hidden[0][self.widths[0] - 2 : self.widths[0]] *= COSINE_SCALE
        return {"gists": [gist], "matches": [hidden, output]}


def fitted_matcher(examples):
    """Each step learns from one side of one film."""
    torch.manual_seed(0)
    matcher = Matcher(*(examples[0][name].shape[1] for name in ("features", "profiles")))
    steps = EPOCHS * len(examples)
    optimiser = torch.optim.AdamW(matcher.parameters(), 0.005, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for at in (torch.randperm(steps) % len(examples)).tolist():
        odds, makes = matcher(**examples[at]), examples[at]["makes"]
        optimiser.zero_grad()
        binary_cross_entropy_with_logits(odds, makes, reduction="sum").backward()
        torch.nn.utils.clip_grad_norm_(matcher.parameters(), 100)
        optimiser.step()
        schedule.step()
    return matcher.eval()
