"""Does runs side by side on this machine, each in a process that goes on to the next."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from auditor.agents.settings import AgentSettings
from auditor.batch import portable
from auditor.batch.orders import Clerk, Order, Outcome
from auditor.batch.work import as_fault, work_of
from auditor.batch.worker import Reply, Request, Worker
from auditor.record.signals import undisturbed


@dataclass(frozen=True)
class Jobs:
    at_once: int

    def check(self, kind: str, settings: AgentSettings) -> str:
        return work_of(kind).check(settings)

    def run(self, orders: Iterator[Order], clerk: Clerk) -> None:
        workers = [Worker() for _ in range(self.at_once)]
        idle = list(workers)
        busy: dict[Future[Reply], tuple[Order, Worker]] = {}
        with contextlib.ExitStack() as stack:
            for worker in workers:
                stack.callback(worker.close)
            pool = stack.enter_context(ThreadPoolExecutor(self.at_once))
            try:
                while True:
                    while idle and (order := next(orders, None)):
                        with undisturbed():
                            clerk.started(order)
                            worker = idle.pop()
                            busy[pool.submit(worker.ask, _request(order))] = order, worker
                    if not busy:
                        return
                    for future in wait(busy, return_when=FIRST_COMPLETED).done:
                        with undisturbed():
                            order, worker = busy.pop(future)
                            idle.append(worker)
                            clerk.ended(order, future.result().outcome())
            except BaseException as error:
                for worker in workers:
                    worker.stop()
                for future, (order, _) in busy.items():
                    outcome = future.result().outcome()
                    clerk.ended(order, Outcome(as_fault(error), outcome.saved) if outcome.interrupted else outcome)
                raise


def _request(order: Order) -> Request:
    values = portable.dump(order.settings) | portable.keys_of(order.settings)
    return Request(kind=order.kind, values=values, folder=order.files.folder, run_id=order.files.run_id)
