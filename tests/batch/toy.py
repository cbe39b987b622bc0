"""The smallest benchmark: the agent is asked to echo each word of a file."""

import hashlib
from pathlib import Path

from auditor.agents.settings import AgentSettings
from auditor.benchmarks.benchmark import Benchmark, Done, Summary, Workload
from auditor.benchmarks.run import BenchmarkWork
from auditor.evidence.base import Record
from auditor.runtimes.seam import Brief


class ToySettings(AgentSettings):
    words: Path
    needs: str = "agent"
    at_once: int = 1


class Echo(Record):
    reply: str


class Toy(Benchmark[ToySettings, Echo]):
    kind, settings_type, record_type = "suite", ToySettings, Echo

    def workload(self):
        text, needs = self.settings.words.read_text(), self.settings.needs
        digest, entrant = hashlib.sha256(text.encode()).hexdigest(), "oracle" if needs == "nothing" else None
        return Workload("words", text.split(), "words echoed", digest, needs, entrant, at_once=self.settings.at_once)

    def do(self, item):
        if self.settings.needs == "nothing":
            return Done(Echo(reply=item.id), "echoed", 100)
        endpoint = item.endpoint()
        agent = item.agent(item.rig.runtime.spawn("executor", Brief(endpoint)), endpoint)
        agent.say(f"Say {item.id}")
        reply = agent.transcript.events[-1].text
        item.save("reply.txt", reply)
        right = item.id in reply
        return Done(Echo(reply=reply), "echoed" if right else "wrong", 100 * right, item.review(agent).findings)

    def summarise(self, done):
        scores = [row.score for row, _ in done]
        replies = [record.reply for _, record in done]
        return Summary(
            sum(scores) / len(scores) if scores else None, {"replies": replies}, files={"plot.svg": "<svg/>"}
        )


WORK = BenchmarkWork(Toy)
