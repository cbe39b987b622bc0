"""Did this agent really do what it says it did?"""
