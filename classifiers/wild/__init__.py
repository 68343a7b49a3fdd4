"""What a classifier needs for posts that no benchmark holds: disguised, padded or unreadable."""
