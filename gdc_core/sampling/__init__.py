"""Drawing continuations: one decode loop, the proposals that steer it, and the slates dealt from it."""
