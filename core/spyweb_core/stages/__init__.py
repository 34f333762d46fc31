"""The stages of a cycle, in the order that `pipeline` walks them."""
