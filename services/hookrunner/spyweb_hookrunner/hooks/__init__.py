"""A job's hooks: how each stage's values look in Lua, and how the hooks are called."""
