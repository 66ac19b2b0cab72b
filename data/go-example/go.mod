module example.test/fares

go 1.20
