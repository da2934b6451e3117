"""Sentence embeddings, for the rules that go by meaning."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gdc_core.rules.inflections import is_headword
from gdc_core.rules.language import ENGLISH_FUNCTION_WORDS
from gdc_models.download_progress import OnDownload

if TYPE_CHECKING:
    from gdc_models.encoders import Embedder

ENGLISH_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def embedder(name: str = ENGLISH_EMBEDDER, on_download: OnDownload | None = None) -> "Embedder":
    from gdc_models.encoders import Embedder  # Rules are parsed before torch has loaded.

    return Embedder.load(name, on_download)


@cache
def common_words() -> tuple[list[str], NDArray[np.float32]]:
    """The English headwords that the embedder knows whole, and their embeddings."""
    whole = (piece for piece in embedder().pieces if len(piece) > 2 and piece.isascii() and piece.isalpha())
    words = [word for word in whole if is_headword(word) and word not in ENGLISH_FUNCTION_WORDS]
    return words, embedder().embed(words)
