"""From a question to a `Trace`. The local walk and the model use the same read-only tools, through one `Inquiry`."""
