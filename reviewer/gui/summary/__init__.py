"""The Summary view: its page, and tables in which every figure opens its cases."""
