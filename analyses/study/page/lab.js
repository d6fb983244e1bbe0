const LAB = false; // --serve answers true in place of this file
