"""Plays pull requests against a system whose true quality is known, and holds each verdict to the truth.

`world` is what a commit holds, `edits` changes it, and `oracle` says which verdicts are right. None of them imports
the package. `checkout` runs it on a commit, `play` does what its verdicts say, and `machine` draws the moves.
"""
