"""Runs the llmlingua engine on ONNX Runtime. `.ci/llmlingua` gives it the binary and the pulled model.

reference.json holds a text and the words that Python's llmlingua 0.2.2 gives for it at rate 0.5, with their verdicts.
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import onnx.parser

BINARY, MODEL = sys.argv[1:3]
REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_bytes())
PROSE = REFERENCE["text"]
CODE = "```python\nif  the_cache is None:\n    return a  # and so on\n```"
EXACT = ["`cargo  test --all`", "src/store/mod.rs", "https://example.com/a?b=1", "max_age", "not", "never", "3.5", CODE]
TECHNICAL = (
    "So I was wondering whether you could run {} and then have a look at {} for me, as it says at {} that the {} is "
    "{} checked and that it should {} be more than {} hours.\r\n\r\n{}\r\n\r\nThat is all there is to it, I think."
).format(*EXACT)
# A graph with the inputs of the usual export. Its logits are multiples of the token's ID.
EXPORTED = """<ir_version: 8, opset_import: ["" : 17]>
classifier (int64[b, n] input_ids, int64[b, n] attention_mask, int64[b, n] token_type_ids) => (float[b, n, c] logits)
<int64[1] last = {-1}, float[%d] weights = {%s}> {
    masked = Mul(input_ids, attention_mask)
    typed = Add(masked, token_type_ids)
    column = Unsqueeze(typed, last)
    floats = Cast<to = 1>(column)
    logits = Mul(floats, weights)
}"""


def request(*texts: str) -> str:
    turns = [[{"role": "user", "content": text}, {"role": "assistant", "content": "Noted."}] for text in texts]
    return json.dumps({"model": "local", "messages": sum(turns, [{"role": "system", "content": PROSE}])})


def contents(output: str) -> list[str]:
    return [message["content"] for message in json.loads(output)["messages"]]


class Inference(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        self.environment = os.environ | {"OMNICOMPRESS_HOME": folder.name, "HOME": str(self.home / "user")}
        self.configure()

    def configure(self, settings: str = "", model: str = MODEL) -> None:
        (self.home / "config.toml").write_text(f"llmlingua.modelPath = {json.dumps(model)}\n{settings}")

    def call(self, text: str, *arguments: str) -> tuple[str, str]:
        command = [BINARY, *(arguments or ["--pipeline", "llmlingua"])]
        done = subprocess.run(command, input=text.encode(), env=self.environment, capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.decode(), done.stderr.decode()

    def prune(self, text: str, *arguments: str) -> str:
        output, errors = self.call(text, *arguments)
        self.assertNotRegex(errors, "left text|heuristic")
        self.assertLess(len(output), len(text))
        return output

    def scores(self, *texts: str) -> list[list[dict]]:
        output, _ = self.call("\n".join(map(json.dumps, texts)), "models", "score", "--jsonl")
        return [json.loads(line) for line in output.splitlines()]

    def own_model(self, graph: bytes) -> None:
        folder = Path(tempfile.mkdtemp(dir=self.home))
        (folder / "tokenizer.json").symlink_to(Path(MODEL, "tokenizer.json"))
        (folder / "model.onnx").write_bytes(graph)
        self.configure(model=str(folder))

    def test_verdicts_agree_with_python(self) -> None:
        [ours] = self.scores(PROSE)
        self.assertEqual([word["word"] for word in ours], REFERENCE["words"].split(" "))
        same = sum(word["keep"] == (label == "1") for word, label in zip(ours, REFERENCE["verdicts"]))
        self.assertGreaterEqual(same / len(ours), 0.95)

    def test_scores_do_not_depend_on_the_batch_or_the_threads(self) -> None:
        texts = [f"We sent the {thing} to the office on the first day." for thing in ["letter", "money", "car"]]
        together = self.scores(*texts, PROSE)
        self.configure("llmlingua.threads = 1")
        self.assertEqual(self.scores(PROSE, texts[1]), [together[3], together[1]])

    def test_protected_text_and_the_system_prompt_survive(self) -> None:
        unusual = "The word [SEP] is one that we use in the text, and so is the sign 🦀, which is a bit of a joke."
        long = "\n".join([PROSE] * 4)
        system, technical, _, odd, _, windows, _ = contents(self.prune(request(TECHNICAL, unusual, long)))
        self.assertEqual(system, PROSE)
        self.assertLess(len(technical), len(TECHNICAL))
        for piece in [*EXACT, "\r\n\r\n```"]:
            self.assertIn(piece, technical)
        self.assertRegex(odd, r"\[SEP\].*🦀")
        self.assertEqual([len(line) < 0.8 * len(PROSE) for line in windows.split("\n")], [True] * 4)

    def test_a_growing_conversation_is_stable_and_pays_for_its_new_turn(self) -> None:
        first = contents(self.prune(request(PROSE)))
        [saved] = (self.home / "scores").iterdir()
        self.assertNotIn("meeting", saved.read_text())
        runtime = self.environment
        self.environment = runtime | {"ORT_DYLIB_PATH": str(self.home / "none")}
        output, errors = self.call(request(PROSE, TECHNICAL))
        self.assertEqual(contents(output), [*first, TECHNICAL, "Noted."])
        self.assertIn("no ONNX Runtime", errors)
        self.environment = runtime
        saved.write_text("[1,[[[0,")
        self.assertEqual(contents(self.prune(request(PROSE, TECHNICAL)))[:3], first)
        self.assertFalse((self.home / "user").exists(), "the runtime's telemetry keeps its files there")

    def test_nothing_is_cached_by_a_preview_or_when_switched_off(self) -> None:
        self.own_model(onnx.parser.parse_model(EXPORTED % (2, "0.0001, 0")).SerializeToString())
        self.assertIn("llmlingua", self.call(PROSE, "preview", "--pipeline", "llmlingua")[0])
        self.prune(PROSE, "--pipeline", "llmlingua", "--retention", "never")
        with open(self.home / "config.toml", "a") as settings:
            settings.write("llmlingua.cacheMb = 0")
        self.prune(PROSE)
        self.assertFalse((self.home / "scores").exists())

    def test_doctor_runs_the_model(self) -> None:
        findings = json.loads(self.call("", "doctor", "--json")[0])["findings"]
        self.assertIn(f"{MODEL} works", [it["message"] for it in findings if it["area"] == "models"])

    def test_ultra_uses_the_model_when_asked(self) -> None:
        by_heuristic = self.prune(PROSE, "--pipeline", "ultra")
        self.configure("ultraEngine = 'slm'")
        by_model = self.prune(PROSE, "--pipeline", "ultra")
        self.assertNotEqual(by_model, by_heuristic)
        self.assertEqual(by_model, self.prune(PROSE))

    def test_a_timeout_or_a_wrong_model_passes_the_text_through(self) -> None:
        three_labels = onnx.parser.parse_model(EXPORTED % (3, "1, 2, 3")).SerializeToString()
        for prepare, message in [
            (lambda: self.configure("llmlingua.timeoutMs = 1"), "timeoutMs"),
            (lambda: self.own_model(b"no graph"), "cannot load"),
            (lambda: self.own_model(three_labels), "no LLMLingua-2 classifier"),
        ]:
            prepare()
            output, errors = self.call(PROSE)
            self.assertEqual(output, PROSE)
            self.assertIn(message, errors)
            self.assertEqual(errors.count("\n"), 1, errors)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
