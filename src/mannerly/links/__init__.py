"""Links as a client opens them, and what is known about their hosts. No link is ever fetched."""
