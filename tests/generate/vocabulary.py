"""A small byte-level BPE vocabulary, learnt from awkward text."""

import functools
import itertools
from collections import Counter

from gguf import TokenType
from gguf.vocab import bytes_to_unicode

AWKWARD_TEXTS = [
    "Hello world! It's 2024, isn't it? They'RE here; we'LL see, I'd say 'tis y'all's.",
    "  two spaces,   three,\ttabs\t\t and trailing   ",
    "lines\n\nand\r\nreturns \n \n\n  indented\n",
    "1 22 333 4444 55555 3.14159 1,000,000 ٣٤٥٦ ½ ²³ Ⅷ x1y22   7",
    "naïve café Ünïcödé e\u0301 ǅ Straße ΑΒΓαβγ Привет, мир",
    "你好，世界。こんにちは 한국어 ภาษาไทย हिन्दी مرحبا",
    "🙂🙂 👩‍👩‍👧 🇳🇴 \U0010ffff",
    "no\u00a0break\u2003em\u3000wide\u0085next\u2028line\u200bzero\u180evowel\u00adsoft \u00a0 x",
    "\x01\x0b\x0c\x1c\x1f\x7f \x0b control",
    "if (a<=b && c!=d) { x^=~y|`z`; $v+=1; }// path/to/\n/file --flag",
    "camelCaseHTTPServer snake_case ALLCAPS",
    "<|im_start|>user\nHi <|im_end|> <|im_<|im_end|><|im_start|><tool> <tool>s<tool",
    "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa !!!!!!!!!!! unmergeable",
]

SPECIALS = {
    "<|im_start|>": TokenType.CONTROL,
    "<|im_end|>": TokenType.CONTROL,
    "<tool>": TokenType.USER_DEFINED,
    "<tool>s": TokenType.USER_DEFINED,
}
BOS, EOS = 0, 1
ALPHABET = bytes_to_unicode()


def spelling_of(text):
    return "".join(ALPHABET[byte] for byte in text.encode())


def merged(symbols, pair):
    result = []
    for symbol in symbols:
        if result and (result[-1], symbol) == pair:
            result[-1] += symbol
        else:
            result.append(symbol)
    return result


@functools.cache
def merges():
    """They cross the borders of words, so a wrong split gives other tokens."""
    texts = [list(spelling_of(text)) for text in AWKWARD_TEXTS if "<tool>" not in text]
    learnt = []
    for _ in range(300):
        counts = Counter(pair for text in texts for pair in itertools.pairwise(text))
        learnt.append(max(counts, key=lambda pair: (counts[pair], -len("".join(pair)))))
        texts = [merged(text, learnt[-1]) for text in texts]
    neighbours = (itertools.pairwise(spelling_of(text)) for text in AWKWARD_TEXTS)
    return list(dict.fromkeys(itertools.chain(learnt, *neighbours)))


@functools.cache
def tokens():
    """The last is one that no merge leads to."""
    results = ["".join(pair) for pair in merges()]
    whole_word = spelling_of(" unmergeable")
    return list(dict.fromkeys([*SPECIALS, *ALPHABET.values(), *results, whole_word]))


def bytes_of(token):
    """What the example prints for it."""
    spelling = tokens()[token]
    if SPECIALS.get(spelling) == TokenType.CONTROL:
        return b""
    byte_of = {character: byte for byte, character in ALPHABET.items()}
    return bytes(byte_of[character] for character in spelling)


def metadata():
    return {
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "gpt-2",
        "tokenizer.ggml.tokens": tokens(),
        "tokenizer.ggml.token_type": [int(SPECIALS.get(t, TokenType.NORMAL)) for t in tokens()],
        "tokenizer.ggml.merges": [" ".join(pair) for pair in merges()],
        "tokenizer.ggml.bos_token_id": BOS,
        "tokenizer.ggml.eos_token_id": EOS,
    }
