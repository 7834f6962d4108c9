"""The live instrument in the control process: the one set of actions behind every interface."""
