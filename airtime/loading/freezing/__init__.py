"""From the stand-ins that a file built to the frozen definitions that the scheduler uses."""
