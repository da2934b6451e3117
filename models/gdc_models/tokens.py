"""Text to token ids and back, always in context: SentencePiece adds and drops spaces at a text's start."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

Tokens = tuple[int, ...]
Vector = NDArray[np.float32]


def well_formed(text: str) -> str:
    """Tokenizers refuse half of a surrogate pair."""
    return text.encode(errors="replace").decode()


class Vocabulary:
    def __init__(self, tokenizer: Any, size: int, eos_ids: Iterable[int] = ()) -> None:
        self._tokenizer = tokenizer
        self.size = size
        self._anchor = self.encode("a")
        self._anchor_length = len(self._decode(self._anchor))
        # No control token belongs in prose, so each one ends a continuation, as do ids that spell nothing.
        added = [index for index, token in tokenizer.added_tokens_decoder.items() if token.special]
        controls = {*tokenizer.all_special_ids, *added, *eos_ids, *range(len(tokenizer), size)}
        self.end_tokens = frozenset(token for token in controls if token < size)
        bos = tokenizer.bos_token_id
        self.start_token: int | None = tokenizer.eos_token_id if bos is None else bos
        self.expects_start_token = tokenizer("a")["input_ids"][0] == self.start_token
        self.matching = lru_cache(maxsize=128)(self._matching)

    def encode(self, text: str) -> Tokens:
        return self._encode_all([text])[0]

    def encode_after(self, lead: str, texts: Sequence[str]) -> list[Tokens]:
        """Each text's tokens where it follows `lead`; empty if the two merge into one token."""
        head, *wholes = self._encode_all([lead, *(lead + text for text in texts)])
        return [whole[len(head) :] if whole[: len(head)] == head else () for whole in wholes]

    def decode(self, tokens: Sequence[int]) -> str:
        """The text that `tokens` add to whatever precedes them."""
        return self._decode((*self._anchor, *tokens))[self._anchor_length :]

    @cached_property
    def pieces(self) -> list[str]:
        return ["" if token in self.end_tokens else self.decode([token]) for token in range(self.size)]

    def _matching(self, pattern: str) -> NDArray[np.bool_]:
        """Which tokens' text contains `pattern`."""
        search = regex.compile(pattern).search
        return np.array([search(piece) is not None for piece in self.pieces])

    def _encode_all(self, texts: list[str]) -> list[Tokens]:
        # Splitting keeps a typed "<|endoftext|>" as text.
        encoded = self._tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
        return [tuple(ids) for ids in encoded["input_ids"]]

    def _decode(self, tokens: Tokens) -> str:
        text: str = self._tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False)
        return text
