"""Memory over many requests in a row, each at another place in a book and with another rule."""

import resource

import psutil

from gdc_core import Writer
from gdc_core.sampling.endings import sentence_ends
from gdc_core.studio.drafts import open_draft
from gdc_models.catalogue import CPU_MODEL
from harness import arguments, peak_gigabytes, print_table, words

# Every so often, a request of full size after the longest context.
FULL_EVERY = 100


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--requests", type=int, default=500)
    parser.set_defaults(model=CPU_MODEL)
    options = parser.parse_args()
    writer, book = Writer(options.model), open_draft(options.draft)
    ends, rows = sentence_ends(book)[100:], []
    for number in range(options.requests + 1):
        text = book[: ends[number]]
        word = next(each for each in reversed(text.split()) if each.isalpha())
        if number % FULL_EVERY:
            writer.suggest(text[-60:], [words(word, f"word{number}", share=0)], n=2, length=3)
            continue
        writer.suggest(text, [words("garden", share=0.5)])
        used = psutil.Process().memory_info().rss / 1e9
        rows.append([number + 1, f"{used:.2f}", f"{peak_gigabytes(resource.RUSAGE_SELF):.2f}"])
    print_table(["Requests", "GB in use", "Peak GB"], rows)


if __name__ == "__main__":
    main()
