"""Bytes to posts: the wire formats, and files as people save them."""

from streamsent.posts.decoder import Decoder
from streamsent.posts.files import Batch, Problem, ReadOptions, read_posts
from streamsent.posts.labelled import Examples, read_labelled
from streamsent.posts.post import Post, Reject, RejectReason, Result, Skip, SkipReason
from streamsent.posts.shapes import flat_message

__all__ = [
    "Batch",
    "Decoder",
    "Examples",
    "Post",
    "Problem",
    "ReadOptions",
    "Reject",
    "RejectReason",
    "Result",
    "Skip",
    "SkipReason",
    "flat_message",
    "read_labelled",
    "read_posts",
]
