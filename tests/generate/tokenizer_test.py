"""Compares the example's tokens with those of Hugging Face's tokenizers."""

import random

import tokenizers
import vocabulary
from example import ExampleTest
from models import plain_model
from tokenizers import pre_tokenizers
from vocabulary import AWKWARD_TEXTS, BOS


def split(pattern):
    return pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated")


def llama3_words(digits):
    return split(
        rf"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|{digits}"
        r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    )


GPT2 = split(r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+")
TEKKEN = split(
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"
    r"|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
EACH_DIGIT = pre_tokenizers.Digits(individual_digits=True)
THREE_DIGITS = split("[0-9][0-9][0-9]")

STEPS = {
    "default": [split(r"[\p{P}$+<=>^~|]+"), GPT2, pre_tokenizers.Digits(), THREE_DIGITS],
    "gpt-2": [GPT2],
    "smollm": [EACH_DIGIT, GPT2],
    "llama-bpe": [llama3_words(r"\p{N}{1,3}")],
    "smaug-bpe": [llama3_words(r"\p{N}{1,3}")],
    "qwen2": [llama3_words(r"\p{N}")],
    "tekken": [TEKKEN],
    "falcon": [split(r"[\p{P}$+<=>^~|`]+"), GPT2, THREE_DIGITS],
    "deepseek-coder": [
        *map(split, [r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", "[一-龥ࠀ-一가-\ud7ff]+"]),
        EACH_DIGIT,
    ],
}
WITH_BOS_AND_WHOLE_WORDS = {"llama-bpe", "tekken"}


def expected_tokens(pre, text):
    is_like_llama3 = pre in WITH_BOS_AND_WHOLE_WORDS
    ids = {token: number for number, token in enumerate(vocabulary.tokens())}
    bpe = tokenizers.models.BPE(
        ids, vocabulary.merges(), ignore_merges=is_like_llama3, byte_level=True
    )
    tokenizer = tokenizers.Tokenizer(bpe)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(STEPS[pre])
    tokenizer.add_special_tokens(list(vocabulary.SPECIALS))
    tokens = tokenizer.compile().encode(text).ids
    return [BOS, *tokens] if is_like_llama3 and tokens[:1] != [BOS] else tokens


def shuffled_text():
    source, chance = "".join(AWKWARD_TEXTS), random.Random(1)
    starts = chance.choices(range(len(source)), k=5000)
    return "".join(source[start : start + chance.randint(1, 6)] for start in starts)


class Tokenizer(ExampleTest):
    def write(self, **keys):
        model = plain_model()
        model.metadata |= {f"tokenizer.ggml.{key}": value for key, value in keys.items()}
        model.write(self.path)

    def test_agrees_on_awkward_text(self):
        for pre in STEPS:
            self.write(pre=pre)
            for text in [*AWKWARD_TEXTS, "", " ", "\n", shuffled_text()]:
                with self.subTest(pre=pre, text=text[:40]):
                    self.assertSequenceEqual(self.tokenize(text), expected_tokens(pre, text))

    def test_agrees_on_very_long_words(self):
        self.write(pre="llama-bpe")
        for text in ("a" * 100_000, " " * 100_000 + "x"):
            self.assertTrue(self.tokenize(text) == expected_tokens("llama-bpe", text))

    def test_keeps_bytes_that_are_not_utf8(self):
        self.write(pre="smollm")
        text = b"caf\xe9 \xff\xfe1 \xf0\x9f"
        self.assertEqual(b"".join(map(vocabulary.bytes_of, self.tokenize(text))), text)

    def test_the_file_decides_on_bos(self):
        plain = expected_tokens("gpt-2", "Hello")
        self.write(add_bos_token=True)
        self.assertEqual(self.tokenize("Hello"), [BOS, *plain])
        self.assertEqual(self.tokenize("<|im_start|>Hello"), [BOS, *plain])
        self.write(pre="llama-bpe", add_bos_token=False)
        self.assertEqual(self.tokenize("Hello"), plain)
