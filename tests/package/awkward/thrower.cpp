void thrower() { throw 1; }
