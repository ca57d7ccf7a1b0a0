"""The memory graph, after MRAgent. Three layers lead to messages, which the graph calls events:

    episodic   cue -> tag -> event
    semantic   person -> aspect -> fact
    topic      topic -> events

The local builder and the model builder both fill a `Draft`, which `writing` stores.
"""
