"""Puts a decided run into words, as a Report, and draws every view from that."""
