"""The isotropy paper's classifier: stacked BiLSTMs over an encoder's token vectors."""

from torch import Tensor, nn

from classifiers.neural.layers import Bidirectional, Network, SpatialDropout, highest


class BilstmNetwork(Network):
    def __init__(
        self, inputs: int, outputs: int, *, units: int, layers: int, dropout: float
    ) -> None:
        super().__init__()
        widths = [inputs] + [2 * units] * (layers - 1)
        self.layers = nn.ModuleList(Bidirectional(nn.LSTM, width, units) for width in widths)
        self.dropout = SpatialDropout(dropout)
        self.output = nn.Linear(2 * units, outputs)

    def forward(self, mask: Tensor, steps: Tensor) -> Tensor:
        for layer in self.layers:
            steps = layer(self.dropout(steps), mask)
        scores: Tensor = self.output(highest(steps, mask))
        return scores
