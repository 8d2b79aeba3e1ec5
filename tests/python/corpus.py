"""Raw text for the tests and benchmarks of the text metrics."""

import random
import re
from pydoc_data.topics import topics

AWKWARD = [
    "委员会在2019年3月发表了报告，指出“增长率为6.5%”。东京オリンピック、서울에서!",
    "ذَهَبَ الطالبُ إلى المدرسةِ في الساعة ٧:٣٠، ثم عادَ؟ וְהוּא אָמַר: שלום",
    "cafe\u0301 café Ångström İSTANBUL ΟΔΟΣ ΣΑΣ. Straße ǅ ẞ K",
    "👩\u200d👩\u200d👧 went to 🇫🇷 for €5.50 😀😀 ½ x² 𠀀𠀁 — “well”… ™",
    "odd\u00a0spaces\u2009here\u3000and\tthere\x1cor\u200bnot \x85 end\u2028",
    "नमस्ते दुनिया, यह परीक्षण है। สวัสดีชาวโลก Привет, мир: 1,000.5 руб.",
    "It's 3.14, not 3-4; see a.b.c., &quot;this&quot; &amp; &lt;that&gt; <skipped> hy-\nphen",
    "  (leading) and trailing...  ",
    "One line.\nA second line, running and generously tied.\n\nThe dying skies agreed.",
    "1990.",
    "",
    " ",
]


def english(count, words=None):
    """Sentences of Python's own manual, or pieces of it that have so many words."""
    text = " ".join(" ".join(topics.values()).split())
    if words is None:
        pieces = [each for each in re.split(r"(?<=\.) ", text) if 30 < len(each) < 300]
    else:
        every = text.split()
        pieces = [" ".join(every[i : i + words]) for i in range(0, len(every) - words, words)]
    return [pieces[i % len(pieces)] for i in range(count)]


def garbled(texts, share, seed):
    """With that share of the pieces dropped, doubled or replaced. Chinese is cut by characters."""
    generator = random.Random(seed)

    def garble(text):
        pieces = re.findall(r"[\u4e00-\u9fff]|[^ \u4e00-\u9fff]+ *| +", text)
        return "".join(
            generator.choice(["", piece * 2, generator.choice(pieces)])
            if generator.random() < share
            else piece
            for piece in pieces
        )

    return [garble(text) for text in texts]


def translations(seed, sentences=60):
    """Candidates, and one to three references for each."""
    texts = [*AWKWARD, *AWKWARD, *english(sentences)]
    others = [garbled(texts, 0.15, seed + 1 + i) for i in range(2)]
    references = [[*each][: 1 + i % 3] for i, each in enumerate(zip(texts, *others, strict=True))]
    return garbled(texts, 0.25, seed), references


def jumbled(seed, count=300):
    """Short strings of the characters that tokenizers treat specially."""
    generator = random.Random(seed)
    alphabet = [*"ab1 2.,-'(/&;$Σİ中é٣«€\u00a0\n", "&amp;", "<skipped>"]
    return ["".join(generator.choices(alphabet, k=generator.randint(0, 14))) for _ in range(count)]
