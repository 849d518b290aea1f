"""Every write. Each action owns its transactions and locks.

Locks are always taken in this order, which rules out deadlocks: the member, then items in id
order, then its budget credit, then the project, then flags, checks and jobs.
"""
