"""Queues, events, contexts and allocators."""

import gc

import numpy as np
import pytest
from support import assert_close, assert_equal, mirror, normal, run_script, whole_numbers

import clgemm

A, B = whole_numbers((5, 7)), whole_numbers((7, 6), seed=1)


@pytest.fixture(params=["in order", "out of order"])
def any_queue(request, cl, queue):
    if request.param == "in order":
        return queue
    out_of_order = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    if not queue.device.queue_properties & out_of_order:
        pytest.skip("the device has no out-of-order queues")
    return cl.CommandQueue(queue.context, properties=out_of_order)


@pytest.fixture
def gate(cl, queue):
    """An event that holds back the device until the test opens it."""

    class Gate:
        event = cl.UserEvent(queue.context)

        def open(self):
            if self.event.command_execution_status != cl.command_execution_status.COMPLETE:
                self.event.set_status(cl.command_execution_status.COMPLETE)

        def delayed(self, on, x):
            """An array that gets its values from another queue, once the gate opens."""
            array, other = mirror(on, np.zeros_like(x)), cl.CommandQueue(on.context)
            values = mirror(on, x).base_data
            array.add_event(cl.enqueue_copy(other, array.base_data, values, wait_for=[self.event]))
            self.queues = [*getattr(self, "queues", []), other]  # releasing one may wait for it
            other.flush()
            return array

    gate = Gate()
    yield gate
    gate.open()


def is_pending(array):
    return array.events[-1].command_execution_status > 0


def test_the_result_is_an_ordinary_array_on_the_same_queue(cl, queue):
    a, b = cl.array.to_device(queue, A), cl.array.to_device(queue, B)
    result = clgemm.matmul(a[1:, 2:], b[2:])
    assert result.queue == queue
    assert [event.command_queue for event in result.events] == [queue]
    assert_equal(result.get(), A[1:, 2:] @ B[2:])


def test_arrays_are_used_where_they_lie(cl):
    log = run_script(
        """
        import os, pyopencl.array
        os.dup2(1, 2)
        queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
        x, y = (pyopencl.array.to_device(queue, np.ones((4, 3, 9, 9), "float32")) for _ in "xy")
        a, b, out = x[::-1, 1:, 1::2, 2:], x[0, 0, :, 2:].T, y[:, ::2, :4]
        clgemm.matmul(a, b, out=out, bias=x[0, 0, :, 1])
        clgemm.matmul(x[0, 0, :, 3], x[1].transpose((0, 2, 1)))
        print("now a copy", flush=True)
        clgemm.matmul(x[0, 0, ::-1], x[0, 0]).finish()
        """,
        CLGEMM_LOG="2",
    )
    in_place, copied = log.split("now a copy")
    assert "strided_copy" not in in_place and "strided_copy" in copied


@pytest.mark.parametrize("late", ["a", "b", "bias", "out"])
def test_matmul_waits_for_events_on_the_device_alone(any_queue, gate, late):
    values = {"a": A, "b": B, "bias": B[0].copy(), "out": np.ones((5, 6), "float32")}

    def product(late):
        x = {k: (gate.delayed if k == late else mirror)(any_queue, v) for k, v in values.items()}
        return clgemm.matmul(x["a"][::-1], x["b"], out=x["out"], bias=x["bias"])

    product(None).finish()  # some drivers cannot compile while a queue is held
    result = product(late)
    assert is_pending(result)
    gate.open()
    assert_equal(result, A[::-1] @ B + B[0])


def test_many_calls_into_one_out_neither_block_nor_pile_up_events(any_queue, gate):
    out, stack = mirror(any_queue, np.ones((2, 3, 5, 6), "float32")), whole_numbers((2, 1, 7, 6))
    clgemm.matmul(A, stack, out=out).finish()
    a = gate.delayed(any_queue, A)
    for scale in range(30):
        clgemm.matmul(a, stack * scale, out=out)
    assert is_pending(out) and len(out.events) == 1
    gate.open()
    assert_equal(out, np.broadcast_to(A @ stack * 29, out.shape))


def test_qr_does_not_wait_either(any_queue, gate):
    x = normal((7, 5))
    clgemm.qr(mirror(any_queue, x)).Q.finish()
    q, r = clgemm.qr(gate.delayed(any_queue, x))
    assert is_pending(q) and is_pending(r)
    gate.open()
    assert_close(q, np.linalg.qr(x).Q)


def test_a_chain_of_calls(any_queue):
    x = normal((40, 30))
    a = mirror(any_queue, x)
    gram = clgemm.matmul(a.T, a)
    assert_close(clgemm.matmul(gram, clgemm.solve(gram, a.T)), x.T, 2000)


def test_a_failed_event_is_an_opencl_error(cl, queue):
    if "Portable" not in queue.device.platform.name:
        pytest.skip("OpenCL leaves the outcome to the driver")
    a, failed = mirror(queue, A), cl.UserEvent(queue.context)
    failed.set_status(-5)
    a.add_event(failed)
    with pytest.raises(clgemm.OpenClError, match="matmul: .*CL_OUT_OF_RESOURCES") as raised:
        clgemm.matmul(a, B, out=np.empty((5, 6), "float32"))
    assert raised.value.status == -5


def test_mixtures_with_numpy(queue):
    assert clgemm.matmul(A, mirror(queue, B)).queue == queue
    assert_equal(clgemm.matmul(mirror(queue, A), B), A @ B)
    assert_equal(clgemm.matmul(A, B, out=mirror(queue, np.ones((5, 6), "float32"))), A @ B)
    out = np.ones((5, 6), "float32")
    assert clgemm.matmul(mirror(queue, A), B, out=out) is out
    assert_equal(out, A @ B)


def test_which_queue_is_taken(cl, queue):
    other = cl.CommandQueue(queue.context)
    a, b = mirror(queue, A), mirror(other, B)
    assert clgemm.matmul(a, b).queue == queue
    assert clgemm.matmul(a.with_queue(None), b).queue == other
    out = clgemm.matmul(a, b, out=cl.array.empty(other, (5, 6), "float32"))
    assert out.events[-1].command_queue == other
    assert_equal(out, A @ B)
    with pytest.raises(ValueError, match="array a has no queue"):
        clgemm.matmul(a.with_queue(None), B)


def test_different_contexts(cl, queue):
    other = cl.CommandQueue(cl.Context([queue.device]))
    with pytest.raises(ValueError, match="a and b are in different OpenCL contexts"):
        clgemm.matmul(mirror(queue, A), mirror(other, B))


def test_results_come_from_a_memory_pool(cl, queue):
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    a = cl.array.to_device(queue, A, allocator=pool)
    result = clgemm.matmul(a, B)
    assert pool.active_blocks == 2
    assert_equal(result, A @ B)


def test_a_pool_cannot_lend_what_another_queue_has_yet_to_read(cl, queue, gate):
    other = cl.CommandQueue(queue.context)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(other))
    clgemm.matmul(mirror(queue, A), B).finish()
    result = clgemm.matmul(gate.delayed(queue, A), cl.array.to_device(other, B, allocator=pool))
    cl.array.to_device(other, B * 0, allocator=pool)
    gate.open()
    assert_equal(result, A @ B)
    clgemm.matmul(mirror(queue, A), B)
    assert pool.active_blocks == 0


def test_shared_virtual_memory_is_refused(cl, queue):
    if not cl.characterize.has_coarse_grain_buffer_svm(queue.device):
        pytest.skip("the device has no SVM")
    allocator = cl.tools.SVMAllocator(queue.context, queue=queue)
    with pytest.raises(TypeError, match=r"a lies in .* \(SVM\)"):
        clgemm.matmul(cl.array.empty(queue, A.shape, A.dtype, allocator=allocator), B)


def test_out_in_a_sub_buffer_of_an_input(cl, queue):
    x = whole_numbers((64, 64))
    a = mirror(queue, x)
    part = a.base_data.get_sub_region(32 * 64 * 4, 32 * 64 * 4)
    out = cl.array.Array(queue, (32, 64), "float32", data=part)
    assert_equal(clgemm.matmul(a[:32], a, out=out), x[:32] @ x)


@pytest.mark.parametrize("strides", [(32, 4), (28, 8), (-28, 4)])
def test_strides_that_leave_the_buffer(cl, queue, strides):
    a = cl.array.Array(queue, (5, 7), "float32", strides=strides)
    with pytest.raises(ValueError, match="matmul: .*its buffer"):
        clgemm.matmul(a, B)


def test_what_pyopencl_arrays_cannot_be(cl, queue):
    with pytest.raises(TypeError, match="integers on a device"):
        clgemm.matmul(mirror(queue, A.astype(int)), B.astype(int))
    with pytest.raises(ValueError, match="stride of zero"):
        clgemm.matmul(A, B, out=cl.array.Array(queue, (5, 6), "float32", strides=(0, 4)))


def test_no_reference_is_left_behind(cl, queue):
    a = mirror(queue, A)

    def references_after(calls):
        for _ in range(calls):
            result = clgemm.matmul(a[::-1], B)
            result.finish()
        buffer = result.base_data
        del result
        gc.collect()
        return np.array([x.reference_count for x in (a.base_data, buffer, queue, queue.context)])

    before = references_after(2)
    # On PoCL the library holds a few dozen events, and each of those holds the queue.
    assert np.all(references_after(500) - before <= [2, 2, 100, 100])
