"""The tools that Mannerly is measured beside. Each imports its libraries only when made, as start-up is timed too."""

from collections.abc import Iterator, Sequence

import numpy as np

_MOST_PADDED = 1.25


def _length_batches(lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    """Peers get batches of like length in tokens, which is their fastest: padding costs as much as text."""
    batch: list[int] = []
    for row in np.argsort(lengths).tolist():
        if batch and (len(batch) == size or lengths[row] > _MOST_PADDED * lengths[batch[0]]):
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


class Detoxify:
    """`unitary/toxic-bert` in float32, as Detoxify runs it."""

    def __init__(self) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

        logging.disable_progress_bar()
        self._tokenizer = AutoTokenizer.from_pretrained("unitary/toxic-bert")
        self._model = AutoModelForSequenceClassification.from_pretrained("unitary/toxic-bert").requires_grad_(False)

    def __call__(self, texts: list[str]) -> np.ndarray:
        scores = np.empty((len(texts), 6))
        sequences = self._tokenizer(texts, truncation=True)["input_ids"] if texts else []
        for rows in _length_batches([*map(len, sequences)], 32):
            inputs = self._tokenizer([texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt")
            scores[rows] = self._model(**inputs).logits.sigmoid().numpy()
        return scores


class BareMiniLM:
    """An int8 MiniLM-L6 with no head and no text handling: what the encoder would cost with no screen."""

    def __init__(self) -> None:
        from huggingface_hub import hf_hub_download
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer

        self._session = InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"))
        self._tokenizer = Tokenizer.from_pretrained("Xenova/all-MiniLM-L6-v2")
        self._tokenizer.no_padding()

    def __call__(self, texts: list[str]) -> None:
        sequences = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        for rows in _length_batches([*map(len, sequences)], 32):
            longest = len(sequences[rows[-1]])
            ids = np.array([sequences[row] + [0] * (longest - len(sequences[row])) for row in rows])
            self._session.run(None, {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": ids * 0})


class ProfanityCheck:
    def __init__(self) -> None:
        from profanity_check import predict_prob

        self._predict = predict_prob

    def __call__(self, texts: list[str]) -> np.ndarray:
        return self._predict(texts)
