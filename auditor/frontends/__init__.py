"""Front ends: each lowers one kind of file to the tree in `auditor.ir`."""
