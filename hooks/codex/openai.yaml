# Keeps the skill out of the list that every request carries.
policy:
  allow_implicit_invocation: false
