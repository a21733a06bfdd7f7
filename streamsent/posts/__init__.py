"""Bytes to posts: the wire formats, and files as people save them."""

from streamsent.posts.decoder import Decoder
from streamsent.posts.post import Post, Reject, RejectReason, Result, Skip, SkipReason
from streamsent.posts.shapes import flat_message

__all__ = [
    "Decoder",
    "Post",
    "Reject",
    "RejectReason",
    "Result",
    "Skip",
    "SkipReason",
    "flat_message",
]
