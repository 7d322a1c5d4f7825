module ttysieve

go 1.22
