import asyncio

from flows.http.batching import Batcher, QueueFullError


def answers(requests, capacity=10):
    """Each request's answer or error, and the batches that were worked on."""
    batches = []

    def work(texts):
        batches.append(texts)
        if "bad" in texts:
            raise ValueError
        return "model", [text.upper() for text in texts]

    async def ask():
        batcher = Batcher(work, capacity)
        return await asyncio.gather(*map(batcher.submit, requests), return_exceptions=True)

    return [
        each[1] if isinstance(each, tuple) else type(each) for each in asyncio.run(ask())
    ], batches


def test_requests_that_come_together_share_one_call():
    assert answers([["a", "b"], [], ["c"]]) == ([["A", "B"], [], ["C"]], [["a", "b", "c"]])


def test_one_failing_request_spares_the_others():
    assert answers([["a"], ["bad"], ["c"]])[0] == [["A"], ValueError, ["C"]]


def test_requests_beyond_the_capacity_are_refused():
    assert answers([["a"], ["b"], ["c"]], capacity=2)[0] == [["A"], ["B"], QueueFullError]
