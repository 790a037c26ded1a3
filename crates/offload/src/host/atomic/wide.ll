; Atomic operations on a pair of words. The words in capitals are filled in for each width.
;
; The variable is its own lock: whoever swaps a reserved pattern into its second word owns both, until it writes that
; word again. So there is no table of locks for files and devices to share, and the pair needs only a word's alignment.

; Returns the old words, and replaces them if they are the expected ones. It stays a call, so that no barrier can come
; between taking the lock and giving it back.
define { iBITS, iBITS } @atomic.gangway.exchange.BITS(ptr %x, iBITS %expected0, iBITS %expected1,
    iBITS %new0, iBITS %new1) noinline nounwind {
entry:
  %second = getelementptr iBITS, ptr %x, i64 1
  br label %try
try:
  %old1 = atomicrmw xchg ptr %second, iBITS LOCKED monotonic
  %busy = icmp eq iBITS %old1, LOCKED
  br i1 %busy, label %try, label %held
held:
  fence acq_rel
  %old0 = atomicrmw or ptr %x, iBITS 0 monotonic
  %same0 = icmp eq iBITS %old0, %expected0
  %same1 = icmp eq iBITS %old1, %expected1
  %same = and i1 %same0, %same1
  %word0 = select i1 %same, iBITS %new0, iBITS %old0
  %word1 = select i1 %same, iBITS %new1, iBITS %old1
  %unused0 = atomicrmw xchg ptr %x, iBITS %word0 monotonic
  fence acq_rel
  %unused1 = atomicrmw xchg ptr %second, iBITS %word1 monotonic
  %half = insertvalue { iBITS, iBITS } poison, iBITS %old0, 0
  %old = insertvalue { iBITS, iBITS } %half, iBITS %old1, 1
  ret { iBITS, iBITS } %old
}

define void @atomic.gangway.add.BITS.locking(ptr %x, REAL %real, REAL %imaginary) noinline nounwind {
entry:
  %second = getelementptr iBITS, ptr %x, i64 1
  br label %try
try:
  %old1 = atomicrmw xchg ptr %second, iBITS LOCKED monotonic
  %busy = icmp eq iBITS %old1, LOCKED
  br i1 %busy, label %try, label %held
held:
  fence acq_rel
  %unused0 = atomicrmw fadd ptr %x, REAL %real monotonic
  %part = bitcast iBITS %old1 to REAL
  %sum = fadd REAL %part, %imaginary
  %word1 = bitcast REAL %sum to iBITS
  fence acq_rel
  %unused1 = atomicrmw xchg ptr %second, iBITS %word1 monotonic
  ret void
}

; Sums commute, so nothing can tell that the parts change one after the other.
define void @atomic.gangway.add.BITS.by_parts(ptr %x, REAL %real, REAL %imaginary) alwaysinline nounwind {
  %second = getelementptr REAL, ptr %x, i64 1
  %unused0 = atomicrmw fadd ptr %x, REAL %real monotonic
  %unused1 = atomicrmw fadd ptr %second, REAL %imaginary monotonic
  ret void
}
